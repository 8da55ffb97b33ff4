// Command kubectl is the whole of kubectl, built from its module for the tests that use a lab from outside.
package main

import (
	"k8s.io/kubectl/pkg/cmd"
	"k8s.io/kubectl/pkg/cmd/util"
)

func main() {
	root := cmd.NewDefaultKubectlCommand()
	root.SilenceErrors, root.SilenceUsage = true, true
	util.CheckErr(root.Execute())
}
