/** Writes the third-party notices and a CycloneDX SBOM: `bun scripts/release/inventory.ts FOLDER METAFILE…`. */
import { join } from "node:path";
import { license, name, version } from "../../package.json";
import { componentsOf } from "./components.ts";

const [folder = ".", ...metafiles] = process.argv.slice(2);
const builds: Bun.BuildMetafile[] = await Promise.all(metafiles.map((path) => Bun.file(path).json()));
const components = componentsOf(builds.flatMap(({ inputs }) => Object.keys(inputs)));

const notices = components.map(
  ({ name, version, license, notice }) => `${"=".repeat(80)}\n${name} ${version} (${license})\n\n${notice}\n`,
);
await Bun.write(
  join(folder, "THIRD-PARTY-NOTICES.txt"),
  [`Loa ${version} contains the following work of others.\n`, ...notices].join("\n"),
);

const sbom = {
  bomFormat: "CycloneDX",
  specVersion: "1.6",
  version: 1,
  metadata: { component: { type: "application", name, version, licenses: [{ expression: license }] } },
  components: components.map(({ notice, license, ...rest }) => ({ ...rest, licenses: [{ expression: license }] })),
};
await Bun.write(join(folder, "loa.cdx.json"), `${JSON.stringify(sbom, null, 2)}\n`);
