ADDR ?= 127.0.0.1:8080
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
NODE_MODULES := node_modules/.package-lock.json
BUNDLE_INPUTS := node_modules/.codemirror-inputs.json
# kubectl brings Kustomize, whose loader of Go plugins makes the linker keep a third more of everything.
TAGS := -tags kustomize_disable_go_plugin_support
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: run build dist animation bundle generate test lint simulate fuzz load bench conformance

run: build
	bin/kubestep serve --addr $(ADDR)

build: bundle
	go build $(TAGS) -o bin/kubestep ./cmd/kubestep

# One file for each platform, the licence notices of what they contain, and checksums.
dist: $(NODE_MODULES) bundle
	rm -rf dist && mkdir dist
	go run ./cmd/internal/notices $(BUNDLE_INPUTS) $(PLATFORMS) > dist/NOTICES.txt
	@set -e; for platform in $(PLATFORMS); do \
		export CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		file=dist/kubestep-$$GOOS-$$GOARCH$$(go env GOEXE); \
		echo $$file; \
		go build $(TAGS) -trimpath -gcflags=all=-dwarf=false -ldflags='-s -w -X main.version=$(VERSION)' -o $$file ./cmd/kubestep; \
	done
	cd dist && $(SHA256) kubestep-* NOTICES.txt > SHA256SUMS

# CodeMirror is not committed. Without it the editor is a text area.
ifeq ($(shell command -v npm),)
bundle:
	@echo "npm is missing, so the editor will be a plain text area." >&2
else
bundle: $(NODE_MODULES)
	npx esbuild web/client/codemirror.ts --bundle --minify --format=esm --log-level=warning \
		--banner:js='/*! CodeMirror and Lezer, by Marijn Haverbeke and others, under the MIT licence */' \
		--metafile=$(BUNDLE_INPUTS) --outfile=web/internal/assets/bundled/codemirror.js
endif

# The README's animations, filmed in the real program. The Chinese one needs a font for it.
animation: $(NODE_MODULES) bundle
	@e2e/ensure-chromium.sh
	go test ./e2e -count=1 -run FilmTheReadme -animations "$(CURDIR)/docs"

# The results are committed, so that Go alone builds the product.
generate: $(NODE_MODULES)
	go tool templ generate -path web -log-level warn
	npx esbuild web/client/main.ts --bundle --minify --format=esm --log-level=warning --outfile=web/internal/assets/app.js
	npx esbuild web/styles/main.css --bundle --minify --log-level=warning --outfile=web/internal/assets/app.css

test: $(NODE_MODULES) bundle
	@e2e/ensure-chromium.sh
	go test -timeout 20m ./...

lint: $(NODE_MODULES)
	go vet ./...
	golangci-lint run
	npx tsc
	npx biome ci --error-on-warnings

# FOR is how long to run, and SEED the first seed.
simulate:
	go test ./engine -count=1 -timeout 0 -v -run 'Simulation$$' -seeds-for $(or $(FOR),10m) -first-seed $(or $(SEED),$(shell date +%s)000)

# Each fuzz target in turn, for FOR. Only the packages around it are instrumented, where go test -fuzz would rebuild all of Kubernetes.
fuzz:
	@set -e; grep -rHo '^func Fuzz[A-Za-z]*' --include='*_test.go' engine scenarios server | while IFS=': ' read -r file _ name; do \
		go test -c -gcflags="./$${file%%/*}/...=-d=libfuzzer" -o bin/fuzz.test ./$${file%/*}; echo $$name; \
		(cd $${file%/*} && $(CURDIR)/bin/fuzz.test -test.run '^$$' -test.fuzz "^$$name$$" -test.fuzztime $(or $(FOR),90s) \
			-test.fuzzminimizetime 20x -test.fuzzcachedir $(CURDIR)/bin/fuzz $(FUZZFLAGS)); \
	done

# A server under the load of a lecture hall, on loopback. LOAD='-for 20m soak' picks flags and rows.
load: build
	go run ./cmd/internal/load $(LOAD)

bench: $(NODE_MODULES) bundle
	@e2e/ensure-chromium.sh
	go test -run '^$$' -bench . -benchmem -p 1 -timeout 60m ./...

# Needs etcd and the programs of Kubernetes 1.34 on PATH. STORY=PATTERN plays only those stories, and RECORD=1 stores their answers.
conformance:
	go test ./e2e/conformance -count=1 -timeout 60m -v -run '$(if $(STORY),RealStories/$(STORY),^TestReal)' -real $(if $(RECORD),-record)

$(NODE_MODULES): package-lock.json
	@command -v npm >/dev/null || { echo "Node.js and npm are missing; install them and try again." >&2; exit 1; }
	npm ci --no-audit --no-fund --ignore-scripts
