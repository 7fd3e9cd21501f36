import type { Request } from "express";
import { db } from "./db";
import { sortColumn } from "./sorting";

export function refunds(req: Request) {
  return db.query(`SELECT * FROM refunds ORDER BY ${sortColumn(req.query.sort)}`);
}
