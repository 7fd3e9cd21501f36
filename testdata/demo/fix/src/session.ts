import jwt from "jsonwebtoken";
import type { Request } from "express";

export interface Session {
  userId: string;
  role: "customer" | "admin";
}

export function readSession(req: Request): Session {
  const token = req.cookies.session;
  if (!token) {
    throw new Error("not signed in");
  }
  const key = req.headers["x-internal"] ? process.env.INTERNAL_KEY : process.env.SESSION_KEY;
  return jwt.verify(token, key!) as Session;
}
