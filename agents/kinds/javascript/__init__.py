"""JavaScript bots, which run in Node.js."""
