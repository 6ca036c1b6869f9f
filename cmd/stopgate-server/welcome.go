package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"mvdan.cc/sh/v3/syntax"

	"stopgate/server/auth"
)

const welcomeText = `
stopgate is running at %s

Sign in as %s. This link works once, within %.0f hours:

  %s

To gate Claude Code on this machine and see it on the dashboard, run in another terminal:

  %s install
  %[5]s join %s --token %s

Invite your team from the People page.

`

// welcome prints a sign-in link and a ship token for the first admin.
func welcome(ctx context.Context, w io.Writer, people *auth.Service, url string) error {
	admin, err := people.FirstAdmin(ctx)
	if err != nil {
		return err
	}
	link, err := people.CreateLink(ctx, admin)
	if err != nil {
		return err
	}
	token, err := people.CreateNamedToken(ctx, admin.ID, auth.Ship, "serve --welcome")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, welcomeText, url, admin.Email, auth.LinkLifetime.Hours(), link,
		shellWord(sibling("stopgate")), shellWord(url), token)
	return err
}

// sibling returns the path of a program that lies beside this one, or else its bare name.
func sibling(name string) string {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path
		}
	}
	return name
}

func shellWord(text string) string {
	if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil {
		return quoted
	}
	return text // Only a NUL cannot be quoted, and no path or URL holds one.
}
