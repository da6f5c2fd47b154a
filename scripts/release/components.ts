/** Everything of others' that is inside the executable. The bundler says which packages are. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MODEL } from "../../wasm/model.ts";

export interface Component {
  type: "library" | "platform" | "machine-learning-model";
  name: string;
  version: string;
  purl: string;
  /** An SPDX expression. */
  license: string;
  notice: string;
}

const read = (path: string) => readFileSync(path, "utf8").trim();
const manifestOf = (folder: string) => JSON.parse(read(join(folder, "package.json")));

/** Packages that come with their dependencies bundled in, where the bundler cannot see them. */
const PREBUNDLED = ["d3-dag"];
/** The copyright holders of MIT packages that ship no licence file. */
const HOLDERS: [name: RegExp, holder: string][] = [
  [/^onnxruntime-/, "Microsoft Corporation"],
  [/^sqlite-vec-/, "Alex Garcia"],
  [/^@earendil-works\//, "Mario Zechner"],
  [/^@ast-grep\//, "Herrington Darkholme"],
];
const SPDX_SPELLINGS: Record<string, string> = { "MIT OR Apache": "MIT OR Apache-2.0", "BSD-0-Clause": "0BSD" };

function noticeOf(folder: string, name: string): string {
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying|unlicense)/i.test(file));
  if (files.length > 0) return files.map((file) => read(join(folder, file))).join("\n\n");
  const holder = HOLDERS.find(([pattern]) => pattern.test(name))?.[1];
  if (!holder) throw new Error(`${name} has no licence file. Look its licence up, and add it to HOLDERS.`);
  return read("LICENSE").replace(/^Copyright .*/m, `Copyright (c) ${holder}`);
}

function packageAt(folder: string): Component {
  const { name, version, license } = manifestOf(folder);
  const purl = `pkg:npm/${name.replace("@", "%40")}@${version}`;
  return {
    type: "library",
    name,
    version,
    purl,
    license: SPDX_SPELLINGS[license] ?? license,
    notice: noticeOf(folder, name),
  };
}

function withDependencies(folder: string): string[] {
  const names = Object.keys(manifestOf(folder).dependencies ?? {});
  return [folder, ...names.flatMap((name) => withDependencies(`node_modules/${name}`))];
}

/** `inputs` are the paths of the bundled files. */
export function componentsOf(inputs: string[]): Component[] {
  const bundled = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const inside = PREBUNDLED.map((name) => `node_modules/${name}`).filter((folder) => bundled.includes(folder));
  const folders = [...new Set([...bundled, ...inside.flatMap(withDependencies)])].sort();
  return [
    {
      type: "platform",
      name: "bun",
      version: Bun.version,
      purl: `pkg:github/oven-sh/bun@bun-v${Bun.version}`,
      license: "MIT AND LGPL-2.0-or-later",
      notice: read("node_modules/bun-types/docs/project/license.mdx").replace(/^---.*?---\s*/s, ""),
    },
    {
      type: "machine-learning-model",
      name: MODEL.name,
      version: MODEL.revision,
      purl: `pkg:huggingface/${MODEL.name}@${MODEL.revision}`,
      license: "Apache-2.0",
      notice: "Under the Apache License 2.0, whose text is given for @xenova/transformers.",
    },
    ...folders.map(packageAt),
  ];
}
