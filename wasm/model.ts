/** The built-in embedding model, all-MiniLM-L6-v2 (Apache-2.0), pinned by revision and by the SHA-256 of each file. */
export const MODEL = {
  name: "Xenova/all-MiniLM-L6-v2",
  revision: "751bff37182d3f1213fa05d7196b954e230abad9",
  /** Where the build keeps it, in the checkout. */
  folder: ".tools/all-MiniLM-L6-v2",
  files: {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  },
};
