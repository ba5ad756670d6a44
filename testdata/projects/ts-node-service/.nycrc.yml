extends: '@istanbuljs/nyc-config-typescript'
include: ['src/**']
check-coverage: true
lines: 80
