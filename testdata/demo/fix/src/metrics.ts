const token = process.env.METRICS_TOKEN;

export async function reportLoginTime(ms: number): Promise<void> {
  await fetch(`${process.env.METRICS_URL}/login`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: JSON.stringify({ ms }),
  });
}
