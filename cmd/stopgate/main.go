// Command stopgate is the agent: the Claude Code hook and the commands around it.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"

	"stopgate/agent/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
