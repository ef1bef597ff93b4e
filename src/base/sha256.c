#include "base/sha256.h"

#include <endian.h>
#include <errno.h>

#define BLOCK_SIZE 64
#define STATE_WORDS 8
#define READ_SIZE (32 * PM_KIB)

// The fractions of the first primes' square roots, and of their cube roots.
static const uint32_t first_state[STATE_WORDS] = {
	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uint32_t round_constants[] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

static uint32_t turn(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static void add_block(uint32_t state[STATE_WORDS], const uint8_t *block)
{
	uint32_t w[PM_COUNT(round_constants)], v[STATE_WORDS];
	memcpy(w, block, BLOCK_SIZE);
	memcpy(v, state, sizeof v);
#pragma GCC unroll 8
	for (size_t i = 0; i < PM_COUNT(w); i++) {
		w[i] = i < 16 ? be32toh(w[i])
			      : w[i - 16] + w[i - 7] +
					(turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^
					 w[i - 15] >> 3) +
					(turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ w[i - 2] >> 10);
		uint32_t a = v[0], e = v[4];
		uint32_t first = v[7] + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) +
				 ((e & v[5]) ^ (~e & v[6])) + round_constants[i] + w[i];
		uint32_t second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) +
				  ((a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]));
		const uint32_t next[] = {
			first + second, a, v[1], v[2], v[3] + first, e, v[5], v[6]
		};
		memcpy(v, next, sizeof v);
	}
	for (size_t i = 0; i < STATE_WORDS; i++)
		state[i] += v[i];
}

// Ends the bytes with a 1 bit, zeros, and the count of all bits. Returns their new size.
static size_t pad(uint8_t *bytes, size_t size, uint64_t total)
{
	uint64_t bits = htobe64(total * 8);
	size_t padded = (size + sizeof bits) / BLOCK_SIZE * BLOCK_SIZE + BLOCK_SIZE;
	memset(bytes + size, 0, padded - size);
	bytes[size] = 0x80;
	memcpy(bytes + padded - sizeof bits, &bits, sizeof bits);
	return padded;
}

bool pm_sha256_of_file(int fd, uint64_t offset, uint64_t size, uint8_t digest[PM_SHA256_SIZE])
{
	uint32_t state[STATE_WORDS];
	uint8_t bytes[READ_SIZE + BLOCK_SIZE];
	memcpy(state, first_state, sizeof state);
	for (uint64_t done = 0; done <= size; done += READ_SIZE) {
		size_t part = PM_MIN(size - done, READ_SIZE);
		errno = EIO;
		if (pm_read_fully(fd, bytes, part, offset + done) != (ssize_t)part)
			return false;
		if (part < READ_SIZE)
			part = pad(bytes, part, size);
		for (size_t block = 0; block < part; block += BLOCK_SIZE)
			add_block(state, bytes + block);
	}
	for (size_t i = 0; i < STATE_WORDS; i++)
		state[i] = htobe32(state[i]);
	memcpy(digest, state, sizeof state);
	return true;
}
