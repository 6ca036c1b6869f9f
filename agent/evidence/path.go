package evidence

import (
	"path"
	"strings"

	"stopgate/agent/shell"
)

// Resolve returns a file's path in the one form that evidence compares:
// absolute, clean and with forward slashes. A Windows drive is written in
// lower case, as "c:/", whether it came as "C:\" or as Git Bash's "/c/".
func Resolve(dir, file string) string {
	if file == "" {
		return ""
	}
	if shell.HasDrive(dir) || shell.HasDrive(file) || strings.HasPrefix(file, `\\`) {
		dir, file = strings.ReplaceAll(dir, `\`, "/"), strings.ReplaceAll(file, `\`, "/")
		if len(file) > 2 && file[0] == '/' && file[2] == '/' {
			file = file[1:2] + ":" + file[2:]
		}
	}
	if !shell.HasDrive(file) && file[0] != '/' && file[0] != '~' {
		file = path.Join(dir, file)
	}
	if shell.HasDrive(file) {
		file = strings.ToLower(file[:1]) + file[1:]
	}
	return path.Clean(file)
}

// Within returns a resolved file's path relative to a resolved directory, and whether it is that directory or lies in it.
func Within(dir, file string) (rel string, ok bool) {
	dir = strings.TrimSuffix(dir, "/")
	if dir == "" || len(file) < len(dir) || len(file) > len(dir) && file[len(dir)] != '/' {
		return "", false
	}
	if head := file[:len(dir)]; head != dir && (!shell.HasDrive(dir) || !strings.EqualFold(head, dir)) {
		return "", false
	}
	return strings.TrimPrefix(file[len(dir):], "/"), true
}
