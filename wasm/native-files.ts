/** The native libraries and the model. The build puts in this module's place one with the same keys, which embeds each file. */
import { join } from "node:path";
import { MODEL } from "./model.ts";

export function nativeFiles(arch: string = process.arch) {
  const inCheckout = (path: string) => join(import.meta.dir, "..", path);
  const onnx = `node_modules/onnxruntime-node/bin/napi-v3/linux/${arch}`;
  return {
    sqliteVec: inCheckout(`node_modules/sqlite-vec-linux-${arch}/vec0.so`),
    onnxRuntime: inCheckout(`${onnx}/libonnxruntime.so.1.14.0`),
    onnxBinding: inCheckout(`${onnx}/onnxruntime_binding.node`),
    model: inCheckout(`${MODEL.folder}/onnx/model_quantized.onnx`),
    tokenizer: inCheckout(`${MODEL.folder}/tokenizer.json`),
  };
}
