version: "2"
run:
  build-tags: [soak]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-strings
        - name: receiver-naming
        - name: var-naming
    depguard:
      rules:
        proto:
          files: ["${base-path}/proto/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        wire:
          files: ["${base-path}/internal/wire/**", "${base-path}/internal/wire/codec/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/roomtide/roomtide/proto, github.com/roomtide/roomtide/internal/wire]
        gateway:
          files: ["${base-path}/gateway/**", "${base-path}/internal/web/site/**"]
          deny:
            - {pkg: github.com/roomtide/roomtide/roomd$, desc: the services never import each other}
            - {pkg: github.com/roomtide/roomtide/matchmaker, desc: the services never import each other}
            - {pkg: github.com/roomtide/roomtide/internal/wire/codec, desc: a gateway knows no game's schema}
        roomd:
          files: ["${base-path}/roomd/**"]
          deny:
            - {pkg: github.com/roomtide/roomtide/gateway, desc: the services never import each other}
            - {pkg: github.com/roomtide/roomtide/matchmaker, desc: the services never import each other}
        matchmaker:
          files: ["${base-path}/matchmaker/**"]
          deny:
            - {pkg: github.com/roomtide/roomtide/gateway, desc: the services never import each other}
            - {pkg: github.com/roomtide/roomtide/roomd, desc: the services never import each other}
        games:
          files: ["${base-path}/games/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/roomtide/roomtide/roomd/game]
        rules-have-no-network:
          files: ["${base-path}/roomd/game/**", "${base-path}/internal/engine/**", "!$test"]
          deny:
            - {pkg: net, desc: the room core does no I/O}
            - {pkg: github.com/roomtide/roomtide/internal/fleet/bus, desc: the room core does no I/O}
            - {pkg: github.com/roomtide/roomtide/internal/fleet/store, desc: the room core does no I/O}
  exclusions:
    presets: [std-error-handling, common-false-positives]
    paths: [node_modules]
formatters:
  enable: [gofmt]
