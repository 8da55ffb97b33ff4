// Command notices prints the licence notices of everything that a kubestep binary contains: Go, the modules that are
// linked for any of the platforms, and the npm packages in the editor's bundle. "make dist" runs it at the project's root.
//
//	notices METAFILE OS/ARCH...
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("name esbuild's metafile, and then platforms such as linux/amd64")
	}
	all := parts{}
	err := errors.Join(all.addGo(), all.addBundle(args[0]))
	for _, platform := range args[1:] {
		err = errors.Join(err, all.addModules(platform))
	}
	if err != nil {
		return err
	}
	return all.write(os.Stdout)
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
