fail-on-gap: true
model: scripted
prices:
  scripted: {input: 2, cached: 0.5, output: 10}
