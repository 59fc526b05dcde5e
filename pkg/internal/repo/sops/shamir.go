package sops

import "slices"

// combine returns the secret that Shamir's shares were split from. For each byte of the secret, a share has the value
// of a polynomial over GF(256). Its last byte is the point at which those values were taken. If the shares are too
// short or differ in length, combine returns nil.
func combine(shares [][]byte) []byte {
	size := len(shares[0]) - 1
	if size < 1 || slices.ContainsFunc(shares, func(share []byte) bool { return len(share) != size+1 }) {
		return nil
	}
	secret := make([]byte, size)
	for i, share := range shares {
		weight := byte(1) // The Lagrange basis polynomial, evaluated at zero.
		for j, other := range shares {
			if i != j {
				weight = multiply(weight, multiply(other[size], invert(share[size]^other[size])))
			}
		}
		for at := range secret {
			secret[at] ^= multiply(share[at], weight)
		}
	}
	return secret
}

// multiply works in AES's field, and takes the same time for any operands.
func multiply(a, b byte) (product byte) {
	for range 8 {
		product ^= a * (b & 1)
		a = a<<1 ^ 0x1b*(a>>7)
		b = b >> 1
	}
	return product
}

// invert returns the inverse of a in AES's field, which is a to the power of 254.
func invert(a byte) byte {
	result := byte(1)
	for range 7 {
		a = multiply(a, a)
		result = multiply(result, a)
	}
	return result
}
