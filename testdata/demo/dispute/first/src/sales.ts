import type { Request } from "express";
import { db } from "./db";
import { sortColumn } from "./sorting";

export function sales(req: Request) {
  return db.query(`SELECT * FROM sales ORDER BY ${sortColumn(req.query.sort)}`);
}
