/** In the executable, this stands in for onnxruntime-node's own loader, which looks in node_modules. */
import { dlopen } from "bun:ffi";
import { libraryPath } from "./memory-file.ts";
import { nativeFiles } from "./native-files.ts";

const { onnxRuntime, onnxBinding } = nativeFiles();
const addon = { exports: {} };
// The addon asks for the runtime by name, which succeeds only if that is loaded already.
dlopen(libraryPath(onnxRuntime), { OrtGetApiBase: { returns: "ptr" } });
process.dlopen(addon, libraryPath(onnxBinding));

export const binding = addon.exports;
