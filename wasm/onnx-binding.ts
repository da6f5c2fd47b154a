/** In the executable, this stands in for onnxruntime-node's own loader, which looks in node_modules. */
import { dlopen } from "bun:ffi";
import { memoryFile } from "./memory-file.ts";
import { nativeFiles } from "./native-files.ts";

const { onnxRuntime, onnxBinding } = nativeFiles();
const addon = { exports: {} };
// The addon asks for the runtime by name, which succeeds only if that is loaded already.
dlopen(memoryFile(onnxRuntime).path, { OrtGetApiBase: { returns: "ptr" } });
process.dlopen(addon, memoryFile(onnxBinding).path);

export const binding = addon.exports;
