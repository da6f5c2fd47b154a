// The part of Bun.diff that Loa uses; Bun's published types lack it.
declare module "bun" {
  namespace diff {
    function hunks(
      before: string,
      after: string,
      options?: { context?: number },
    ): { oldStart: number; oldLines: number; newStart: number; newLines: number; lines: string[] }[];
    function words(before: string, after: string): { value: string; added: boolean; removed: boolean }[];
  }
}
