/** What a build, an install or a test run makes again, so that its loss is no loss. */
import { CACHE_FOLDERS, DEPENDENCY_FOLDERS } from "./ignore-rules.ts";

const GENERATED =
  /(^|\/)(dist|build|out|target|coverage|htmlcov|\.[\w-]*(cache|output))\/|\.(log|out|lcov|o|a|so|class|map|tmp|tsbuildinfo)$|(^|\/)(\.coverage[^/]*|(coverage|junit)([^/]*\.(xml|json|html|info|lcov|cov|profile)|\.txt)?)$/;

const FOLDERS = new Set([
  ...CACHE_FOLDERS,
  ...DEPENDENCY_FOLDERS,
  ...["vendor", "Pods", ".yarn", ".pnpm-store", ".eggs", ".dart_tool", ".stack-work"],
  ...["bin", "obj", "_build", ".build", "_site", "CMakeFiles", "zig-out", "test-results", "playwright-report"],
  ...[".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".vite", ".docusaurus", ".expo", ".serverless"],
  ...["cdk.out", "storybook-static", ".ipynb_checkpoints", "dist-newstyle", "elm-stuff"],
]);
const OTHER_FOLDERS = /(\.egg-info|(^|\/)(cmake-build-[\w-]+|(tmp|var)\/cache))\//;
const OTHER_FILES =
  /\.(py[co]|dll|exe|[jw]ar|whl|wasm|gc(da|no|ov)|aux|pid|DS_Store|eslintcache)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|[^/]+\.lock)$/;
const SCRIPT = /^(.+)\.([cm]?js|d\.[cm]?ts)$/;

/** Whether a path is plainly a build, a cache or a report. */
export const isGenerated = (path: string): boolean => GENERATED.test(path);

/** Whether the names beside a file show that TypeScript's compiler wrote it, whatever their folder is called. */
export function isCompiled(name: string, folder: { has(name: string): boolean }): boolean {
  const stem = SCRIPT.exec(name)?.[1];
  const hasTwin = (ending: string) => stem + ending !== name && folder.has(stem + ending);
  return stem !== undefined && [".ts", ".tsx", ".js", ".d.ts", ".js.map"].some(hasTwin);
}

/** Whether a path is generated or installed. A folder's path ends in "/". */
export const isRebuildable = (path: string): boolean =>
  isGenerated(path) ||
  OTHER_FOLDERS.test(path) ||
  OTHER_FILES.test(path) ||
  path
    .split("/")
    .slice(0, -1)
    .some((name) => FOLDERS.has(name));
