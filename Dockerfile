# The full image has the compiler that better-sqlite3 needs where it cannot download its binary.
FROM node:22-bookworm AS build
WORKDIR /app
COPY . .
# Installing runs the build.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist/apps dist/apps
COPY --from=build /app/dist/libs dist/libs
COPY --from=build /app/examples examples
COPY --from=build /app/schema schema
RUN chmod +x dist/apps/cli/src/main.js \
  && ln -s /app/dist/apps/cli/src/main.js /usr/local/bin/storylines \
  && install -d -o node -g node /data

ENV NODE_ENV=production HOST=0.0.0.0 PORT=7700 STORYLINES_DATA=/data
USER node
EXPOSE 7700
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["storylines", "serve"]
