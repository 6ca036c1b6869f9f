package postgres

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// MinMajor is the oldest Postgres that the schema is written for.
const MinMajor = 13

// usualPlaces are where Debian, RHEL, Alpine, Homebrew and Postgres.app keep the server, off PATH.
var usualPlaces = []string{
	"/usr/lib/postgresql/*/bin/postgres",
	"/usr/pgsql-*/bin/postgres",
	"/usr/libexec/postgresql*/postgres",
	"/usr/local/pgsql/bin/postgres",
	"/opt/homebrew/opt/postgresql*/bin/postgres",
	"/usr/local/opt/postgresql*/bin/postgres",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin/postgres",
	"/Applications/Postgres.app/Contents/Versions/*/bin/postgres",
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// installation is a directory that holds postgres and initdb.
type installation struct {
	dir   string
	major int
}

// installations returns what is in bin, or else everything on PATH and in the usual places, newest first.
func installations(ctx context.Context, bin string) ([]installation, error) {
	var programs []string
	if bin != "" {
		programs = []string{filepath.Join(bin, "postgres")}
	} else {
		if onPath, err := exec.LookPath("postgres"); err == nil {
			programs = append(programs, onPath)
		}
		for _, pattern := range usualPlaces {
			matches, _ := filepath.Glob(pattern) // The patterns are well formed.
			programs = append(programs, matches...)
		}
	}
	var found []installation
	var faults []error
	for _, program := range programs {
		if one, err := inspect(ctx, program); err != nil {
			faults = append(faults, err)
		} else {
			found = append(found, one)
		}
	}
	if len(found) == 0 {
		return nil, errors.Join(append(faults, fmt.Errorf("found no Postgres %d or later: install it "+
			"(apt install postgresql, dnf install postgresql-server, brew install postgresql), "+
			"name its bin directory with --postgres-bin, or use --database-url", MinMajor))...)
	}
	slices.SortStableFunc(found, func(a, b installation) int { return b.major - a.major })
	return found, nil
}

func inspect(ctx context.Context, program string) (installation, error) {
	program, err := resolve(program)
	if err != nil {
		return installation{}, err
	}
	out, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return installation{}, fmt.Errorf("run %s --version: %w", program, err)
	}
	var major int
	if match := versionLine.FindSubmatch(out); match != nil {
		major, _ = strconv.Atoi(string(match[1]))
	}
	if major < MinMajor {
		return installation{}, fmt.Errorf("%s is too old: %q", program, out)
	}
	return installation{filepath.Dir(program), major}, nil
}

// resolve makes a path absolute and follows its links.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
