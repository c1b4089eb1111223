package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// writeFile replaces a file in one step, so that neither an error nor Ctrl-C
// leaves part of one. It follows a link, and keeps the old file's permissions.
func (a *app) writeFile(ctx context.Context, path string, content func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case err != nil:
		err = a.replace(ctx, path, nil, content)
	case old.IsDir():
		return fmt.Errorf("%s is a folder; give --output the name of a file", path)
	case old.Mode().IsRegular():
		var target string
		if target, err = filepath.EvalSymlinks(path); err == nil {
			err = a.replace(ctx, target, old, content)
		}
	default:
		err = writeInPlace(path, content)
	}
	// The error would name the temporary file, which means nothing to the user.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; check its folder, or choose another --output", path, cause.Err)
	}
	return err
}

func (a *app) replace(ctx context.Context, path string, old fs.FileInfo, content func(io.Writer) error) (err error) {
	a.writing.Lock()
	defer a.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".blindspot-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
			_ = os.Remove(temporary)
		}
	}()
	if old != nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := errors.Join(untilInterrupted(ctx, func() error { return content(file) }), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// writeInPlace serves a device or a named pipe, which must not be replaced.
func writeInPlace(path string, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}

// isAmong reports whether path is one of some existing files, under any name.
func isAmong(path string, files []string) bool {
	target, err := os.Stat(path)
	return err == nil && target.Mode().IsRegular() && slices.ContainsFunc(files, func(name string) bool {
		file, err := os.Stat(name)
		return err == nil && os.SameFile(file, target)
	})
}
