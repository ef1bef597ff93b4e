// Spends its time in OpenSSL's assembly, which keeps frames in ways that no compiler does.
#include <openssl/evp.h>

#include "phase.h"

FRAME void middle(void)
{
	static unsigned char key[64], data[1 << 16];
	int size;
	EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
	EVP_EncryptInit(cipher, CIPHER(), key, key);
	REPEAT_AS(PHASE, 4000, EVP_EncryptUpdate(cipher, data, &size, data, sizeof data));
	EVP_CIPHER_CTX_free(cipher);
}
