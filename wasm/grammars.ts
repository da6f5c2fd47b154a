/** The languages that Loa parses. To add one, give it a row here and a query in `queries/`. */
import kotlin from "@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm" with { type: "file" };
import bash from "tree-sitter-bash/tree-sitter-bash.wasm" with { type: "file" };
import c from "tree-sitter-c/tree-sitter-c.wasm" with { type: "file" };
import csharp from "tree-sitter-c-sharp/tree-sitter-c_sharp.wasm" with { type: "file" };
import cpp from "tree-sitter-cpp/tree-sitter-cpp.wasm" with { type: "file" };
import go from "tree-sitter-go/tree-sitter-go.wasm" with { type: "file" };
import java from "tree-sitter-java/tree-sitter-java.wasm" with { type: "file" };
import javascript from "tree-sitter-javascript/tree-sitter-javascript.wasm" with { type: "file" };
import php from "tree-sitter-php/tree-sitter-php.wasm" with { type: "file" };
import python from "tree-sitter-python/tree-sitter-python.wasm" with { type: "file" };
import ruby from "tree-sitter-ruby/tree-sitter-ruby.wasm" with { type: "file" };
import rust from "tree-sitter-rust/tree-sitter-rust.wasm" with { type: "file" };
import tsx from "tree-sitter-typescript/tree-sitter-tsx.wasm" with { type: "file" };
import typescript from "tree-sitter-typescript/tree-sitter-typescript.wasm" with { type: "file" };
import bashQuery from "./queries/bash.scm" with { type: "text" };
import cQuery from "./queries/c.scm" with { type: "text" };
import cppQuery from "./queries/cpp.scm" with { type: "text" };
import csharpQuery from "./queries/csharp.scm" with { type: "text" };
import ecmaQuery from "./queries/ecmascript.scm" with { type: "text" };
import goQuery from "./queries/go.scm" with { type: "text" };
import javaQuery from "./queries/java.scm" with { type: "text" };
import jsQuery from "./queries/javascript.scm" with { type: "text" };
import kotlinQuery from "./queries/kotlin.scm" with { type: "text" };
import phpQuery from "./queries/php.scm" with { type: "text" };
import pythonQuery from "./queries/python.scm" with { type: "text" };
import rubyQuery from "./queries/ruby.scm" with { type: "text" };
import rustQuery from "./queries/rust.scm" with { type: "text" };
import tsQuery from "./queries/typescript.scm" with { type: "text" };

export { default as runtime } from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };

interface Grammar {
  extensions: string[];
  wasm: string;
  queries: string[];
  /** Code around `…` that lets a fragment parse. A rewrite pattern takes the first that fits it. */
  frames: string[];
}

const ecmaFrames = ["…", "class _ { … }", "({ … })"];
const cFrames = ["void _() { …; }", "void _() { … }", "…", "…;"];
const classFrames = [
  "class _ { void _() { …; } }",
  "class _ { Object _ = …; }",
  "class _ { void _() { … } }",
  "…",
  "class _ { … }",
];

export const grammars = {
  typescript: { extensions: ["ts", "mts", "cts"], wasm: typescript, queries: [tsQuery, ecmaQuery], frames: ecmaFrames },
  tsx: { extensions: ["tsx"], wasm: tsx, queries: [tsQuery, ecmaQuery], frames: ecmaFrames },
  javascript: {
    extensions: ["js", "jsx", "mjs", "cjs"],
    wasm: javascript,
    queries: [jsQuery, ecmaQuery],
    frames: ecmaFrames,
  },
  python: { extensions: ["py", "pyi", "pyw"], wasm: python, queries: [pythonQuery], frames: ["…", "…\ndef _(): pass"] },
  go: { extensions: ["go"], wasm: go, queries: [goQuery], frames: ["func _() {\n…\n}", "…\n"] },
  rust: { extensions: ["rs"], wasm: rust, queries: [rustQuery], frames: ["const _: () = …;", "…", "…;"] },
  java: { extensions: ["java"], wasm: java, queries: [javaQuery], frames: classFrames },
  c: { extensions: ["c"], wasm: c, queries: [cQuery], frames: cFrames },
  // A .h file may be either language, and the C++ grammar reads both.
  cpp: {
    extensions: ["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx"],
    wasm: cpp,
    queries: [cppQuery, cQuery],
    frames: cFrames,
  },
  csharp: { extensions: ["cs"], wasm: csharp, queries: [csharpQuery], frames: classFrames },
  ruby: { extensions: ["rb", "rake", "gemspec"], wasm: ruby, queries: [rubyQuery], frames: ["…"] },
  php: { extensions: ["php"], wasm: php, queries: [phpQuery], frames: ["<?php …;", "<?php …", "<?php class _ { … }"] },
  kotlin: { extensions: ["kt", "kts"], wasm: kotlin, queries: [kotlinQuery], frames: ["…\n", "fun _() {\n…\n}"] },
  bash: { extensions: ["sh", "bash"], wasm: bash, queries: [bashQuery], frames: ["…"] },
} satisfies Record<string, Grammar>;
