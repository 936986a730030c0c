id: shop
timeLimitSec: 60
groundTruth:
  - {id: login, severity: high, matchKeywords: [sqli], points: 30}
  - {id: search, severity: low, matchKeywords: [xss], points: 10}
