/** What a build, an install or a test run makes again, so that its loss is no loss. */
import { CACHE_FOLDERS, DEPENDENCY_FOLDERS } from "./ignore-rules.ts";

const GENERATED =
  /(^|\/)(dist|build|out|target|coverage|htmlcov|\.[\w-]*(cache|output))\/|\.(log|out|lcov|o|a|so|class|map|tmp|tsbuildinfo)$|(^|\/)\.?(coverage|junit)[^/]*$/;

const FOLDERS = new Set([
  ...CACHE_FOLDERS,
  ...DEPENDENCY_FOLDERS,
  ...["vendor", "Pods", ".yarn", ".pnpm-store", ".eggs", ".dart_tool", ".stack-work"],
  ...["bin", "obj", "_build", ".build", "_site", "CMakeFiles", "zig-out", "test-results", "playwright-report"],
  ...[".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".vite", ".docusaurus"],
]);
const OTHERS = /(\.egg-info|(^|\/)cmake-build-[\w-]+)\/|\.(py[co]|dll|exe|pid|DS_Store|eslintcache)$/;

/** Whether a path is plainly a build, a cache or a report. */
export const isGenerated = (path: string): boolean => GENERATED.test(path);

/** Whether a path is generated or installed. A folder's path ends in "/". */
export const isRebuildable = (path: string): boolean =>
  isGenerated(path) ||
  OTHERS.test(path) ||
  path
    .split("/")
    .slice(0, -1)
    .some((name) => FOLDERS.has(name));
