/** Two modules of @xenova/transformers. Its entry point would also load an image library, which text has no use for. */
declare module "@xenova/transformers/src/tokenizers.js" {
  export { PreTrainedTokenizer } from "@xenova/transformers";
}

declare module "@xenova/transformers/src/backends/onnx.js" {
  export * as ONNX from "onnxruntime-common";
}
