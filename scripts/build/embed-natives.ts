import { join } from "node:path";
import type { BunPlugin } from "bun";
import { nativeFiles } from "../../wasm/native-files.ts";

/** Embeds the native libraries for `arch` and the model, and makes ONNX Runtime load from there. */
export const embedNatives = (arch: string): BunPlugin => ({
  name: "embed-natives",
  setup(build) {
    build.onLoad({ filter: /wasm\/native-files\.ts$/ }, () => {
      const files = Object.entries(nativeFiles(arch));
      const imports = files.map(([key, path]) => `import ${key} from ${JSON.stringify(path)} with { type: "file" };`);
      const contents = `${imports.join("\n")}\nexport const nativeFiles = () => ({ ${files.map(([key]) => key)} });`;
      return { contents, loader: "js" };
    });
    build.onLoad({ filter: /onnxruntime-node\/dist\/binding\.js$/ }, () => ({
      contents: `export * from ${JSON.stringify(join(import.meta.dir, "../../wasm/onnx-binding.ts"))};`,
      loader: "js",
    }));
    // @xenova/transformers imports the browser's runtime too, and never calls it here.
    build.onLoad({ filter: /node_modules\/onnxruntime-web\// }, () => ({
      contents: "export default {};",
      loader: "js",
    }));
  },
});
