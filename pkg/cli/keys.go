package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/keyservice"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// addEnvironmentKeys adds the age keys that sops itself would take from the environment.
func addEnvironmentKeys(keys *sops.Keys) error {
	if text := os.Getenv("SOPS_AGE_KEY"); text != "" {
		if err := keys.Add(sops.AgeSuffix, []byte(text)); err != nil {
			return fmt.Errorf("SOPS_AGE_KEY cannot be used: %w", err)
		}
	}
	file := os.Getenv("SOPS_AGE_KEY_FILE")
	if file == "" {
		return nil
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = keys.Add(sops.AgeSuffix, data)
	}
	if err != nil {
		return fmt.Errorf("SOPS_AGE_KEY_FILE cannot be used: %w", withoutPath(err))
	}
	return nil
}

// environmentKeyService returns a client for the key services that sops itself would ask, or nil.
func environmentKeyService() (*keyservice.Client, error) {
	addresses := strings.TrimSpace(os.Getenv("SOPS_KEYSERVICE"))
	if addresses == "" {
		return nil, nil
	}
	client, err := keyservice.New(addresses)
	if err != nil {
		return nil, usagef("SOPS_KEYSERVICE: %w", err)
	}
	return client, nil
}

// withoutPath leaves a file's name out of an error, as someone may have put the secret in its place.
func withoutPath(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named.Err
	}
	return err
}
