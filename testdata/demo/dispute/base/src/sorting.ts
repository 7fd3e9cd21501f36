const columns = ["day", "total"];

export function sortColumn(asked: unknown): string {
  return columns.find((column) => column === asked) ?? "day";
}
