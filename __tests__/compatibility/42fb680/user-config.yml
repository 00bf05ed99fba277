model: [compatible/large, claude-code/sonnet]
base-url: http://localhost:11434/v1
