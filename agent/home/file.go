package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTextBytes bounds a file that people write by hand: settings, config or a plan.
const MaxTextBytes = 4 << 20

// Open is os.OpenFile for a private file. With os.O_CREATE it also makes the missing directories.
func Open(path string, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, flag, FileMode)
	if flag&os.O_CREATE == 0 || !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flag, FileMode)
}

// ReadText reads a file that a person may have saved, as UTF-8 without a byte
// order mark. It refuses what is not a regular file, since a repository could
// link the name to a device or a pipe that never ends.
func ReadText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > MaxTextBytes:
		return nil, fmt.Errorf("%s: larger than %d MiB", path, MaxTextBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Replace gives the file new contents, so that a reader or a crash finds either
// the old or the new, whole. A symbolic link stays a link and an existing file
// keeps its permissions; a new one is private. It waits for the disk.
func Replace(path string, data []byte) error {
	if err := replace(target(path), data); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// maxLinks is the kernel's limit on a chain of symbolic links.
const maxLinks = 40

// target follows links even where the last one dangles.
func target(path string) string {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				break
			}
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path
}

func replace(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, DirMode); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if old, statErr := os.Stat(path); statErr == nil && err == nil {
		err = temp.Chmod(old.Mode().Perm())
	}
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// Save replaces the file with the value as indented JSON.
func Save(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return Replace(path, append(data, '\n'))
}

// Load reads what [Save] wrote. A missing file leaves the value alone and is no error.
func Load(path string, value any) (found bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	if err := json.NewDecoder(file).Decode(value); errors.Is(err, io.EOF) {
		return false, fmt.Errorf("read %s: the file is empty", path)
	} else if err != nil {
		return false, fmt.Errorf("read %s: %w", path, err)
	}
	return true, nil
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errors.Join(errA, errB) == nil && os.SameFile(infoA, infoB)
}
