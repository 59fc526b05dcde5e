// Package version orders SemVer versions and matches them against ranges. It implements the ranges itself, as a stop
// must know whether a version lies below or above a range, and no library says that.
package version

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// maxNumber leaves room above every version for the upper end of a range.
const maxNumber = math.MaxInt64

// Version is a SemVer version. The zero Version means none, and is below all
// others. Versions can be compared with == and used as map keys.
type Version struct {
	semver semver.Version
}

// Parse reads a version of three numbers, with or without a leading v.
func Parse(text string) (Version, error) {
	v, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	// The library lets an empty identifier, as in "1.2.3-", through.
	if err != nil || v.String() != v.Original() || max(v.Major(), v.Minor(), v.Patch()) > maxNumber {
		return Version{}, fmt.Errorf("%.80q is not a version; write three numbers, as in %s", text, example(text))
	}
	return Version{*v}, nil
}

// example returns the version that text probably means.
func example(text string) string {
	if v, err := semver.NewVersion(strings.ToLower(strings.TrimSpace(text))); err == nil && v.String() != text {
		return v.String()
	}
	return "1.2.3"
}

// MustParse is Parse for text that is known to be a version.
func MustParse(text string) Version {
	v, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return v
}

var kubernetesPattern = regexp.MustCompile(`^v?(\d+\.\d+)(\.\d+)?(?:[-+].*)?$`)

// ParseKubernetes reads a server's version, such as v1.30.4-eks-a737599 or
// 1.30, and drops the vendor's suffix, which would else sort it below 1.30.4.
func ParseKubernetes(text string) (Version, error) {
	if m := kubernetesPattern.FindStringSubmatch(text); m != nil {
		return Parse(m[1] + cmp.Or(m[2], ".0"))
	}
	return Version{}, fmt.Errorf("%.80q is not a Kubernetes version; write it as in 1.34.3", text)
}

// String never has a leading v, and is empty for the zero Version.
func (v Version) String() string { return v.semver.Original() }

// IsZero reports whether v is no version at all.
func (v Version) IsZero() bool { return v.String() == "" }

// Major returns the first number.
func (v Version) Major() uint64 { return v.semver.Major() }

// Minor returns the second number.
func (v Version) Minor() uint64 { return v.semver.Minor() }

// Prerelease returns what follows the hyphen, such as rc.1.
func (v Version) Prerelease() string { return v.semver.Prerelease() }

// IsPrerelease reports whether v has a suffix such as -rc.1.
func (v Version) IsPrerelease() bool { return v.Prerelease() != "" }

// Equal reports whether v and other are the same, build metadata included.
func (v Version) Equal(other Version) bool { return v == other }

// Compare orders versions by SemVer's precedence, then by build metadata.
func (v Version) Compare(other Version) int {
	if v.IsZero() || other.IsZero() {
		return strings.Compare(v.String(), other.String())
	}
	if order := v.semver.Compare(&other.semver); order != 0 {
		return order
	}
	return compareBuilds(v.semver.Metadata(), other.semver.Metadata())
}

// MarshalText gives String's text.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads empty text as the zero Version.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v = Version{}
	if len(text) > 0 {
		*v, err = Parse(string(text))
	}
	return err
}

// Series returns the first two numbers, as in 1.2.
func (v Version) Series() string { return fmt.Sprintf("%d.%d", v.Major(), v.Minor()) }

// UpToMinor reports whether v is in the same minor version as last, or below it.
func (v Version) UpToMinor(last Version) bool { return v.SameMinor(last) || v.Compare(last) < 0 }

// SameMinor reports whether two versions have the same major and minor numbers.
func (v Version) SameMinor(other Version) bool {
	return v.Major() == other.Major() && v.Minor() == other.Minor()
}

// Written matches a version as upstreams write it, with no v, and perhaps with leading zeros as in 25.08.0.
const Written = `\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?`

var leadingZeros = regexp.MustCompile(`^v?0*(\d+)\.0*(\d+)\.0*(\d+)`)

// ParseWritten is Parse for a version that may have leading zeros.
func ParseWritten(text string) (Version, error) {
	return Parse(leadingZeros.ReplaceAllString(text, "$1.$2.$3"))
}
