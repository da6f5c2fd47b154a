/** Imported `with { type: "file" }`: a path that also works inside the executable. */
declare module "*.wasm" {
  const path: string;
  export default path;
}

/** Imported `with { type: "text" }`. */
declare module "*.scm" {
  const text: string;
  export default text;
}

/** The glue behind ast-grep's entry point, which itself cannot load under Bun. */
declare module "@ast-grep/wasm/wasm_bg.js" {
  export * from "@ast-grep/wasm";
  export function __wbg_set_wasm(exports: unknown): void;
}
