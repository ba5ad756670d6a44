ARG NODE_VERSION=20
FROM node:${NODE_VERSION}-alpine
WORKDIR /srv
COPY bin ./bin
COPY src ./src
CMD ["node", "bin/greet"]
