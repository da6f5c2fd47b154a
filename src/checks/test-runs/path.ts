const TEST_FOLDER =
  /(^|\/)(tests?|specs?|e2e|testdata|test[-_]data|fixtures|__(tests|mocks|snapshots|fixtures)__|(android|integration)Test|[^/]+\.Tests)\//i;
const TEST_FILE =
  /^(test[-_].*\.(py|rb|c|cc|cpp|sh)|.+[._-](test|spec)s?\.\w+|tests?\.\w+|conftest\.py|.+\.(snap|golden|bats))$/;
const TEST_CLASS = /^(Test[A-Z]\w*|\w+(Tests?|Spec|[a-z]IT))\.(java|kt|scala|groovy|cs|php|swift)$/;

/** Whether a path, relative to the project, is a test or a test's fixture. */
export function isTestPath(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return TEST_FOLDER.test(path) || TEST_FILE.test(name) || TEST_CLASS.test(name);
}
