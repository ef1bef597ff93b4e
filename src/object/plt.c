// Linkers order and shape stubs as they like, so each is decoded to find the slot that it jumps
// through. The relocation of that slot names the target.
#include "object/plt.h"

#include "base/intern.h"
#include "object/symtab.h"

#define X86_STUB_SIZE 16
#define X86_SHORT_STUB_SIZE 8
#define ARM64_LONGEST_STUB 6

struct stub {
	uint64_t slot, jump_address;
};

static const struct pm_section *plt_section(const struct pm_elf *elf, uint64_t address)
{
	const struct pm_section *section = pm_elf_code_section(elf, address);
	if (section &&
	    (pm_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0))
		return section;
	return NULL;
}

bool pm_in_plt(const struct pm_elf *elf, uint64_t address)
{
	return plt_section(elf, address);
}

static bool skip_bytes(struct pm_cursor *code, const char *bytes, size_t operand_size)
{
	size_t size = strlen(bytes);
	return pm_left(code) >= size && memcmp(code->at, bytes, size) == 0 &&
	       pm_take(code, size + operand_size, 1);
}

static bool decode_x86_at(const struct pm_elf *elf, uint64_t start, struct stub *stub)
{
	struct pm_cursor code = pm_elf_code(elf, start);
	const uint8_t *first = code.at;
	skip_bytes(&code, "\xf3\x0f\x1e", 1); // endbr
	skip_bytes(&code, "\x41\xbb", 4);     // mov $index, %r11d
	skip_bytes(&code, "\xb9", 4);	      // mov $index, %ecx
	stub->jump_address = start + (uint64_t)(code.at - first);
	skip_bytes(&code, "\xf2", 0); // bnd
	uint64_t base = 0;
	if (skip_bytes(&code, "\xff\xa3", 0)) { // jmp *slot(%ebx)
		const struct pm_section *got =
			pm_elf_section(elf, ".got.plt") ?: pm_elf_section(elf, ".got");
		base = got ? got->header.sh_addr : 0;
	} else if (!skip_bytes(&code, "\xff\x25", 0)) { // jmp *slot(%rip), or absolute in 32 bits
		return false;
	} else if (elf->header.e_machine == EM_X86_64) {
		base = start + (uint64_t)(code.at - first) + sizeof(int32_t);
	}
	stub->slot = base + (uint64_t)(int64_t)(int32_t)pm_take_u32(&code);
	if (!pm_elf_is_64_bit(elf))
		stub->slot = (uint32_t)stub->slot;
	return !code.overrun;
}

static bool decode_x86(const struct pm_elf *elf, const struct pm_section *section, uint64_t address,
		       struct stub *stub)
{
	uint64_t into = address - section->header.sh_addr;
	// Where stubs are long, their second half is not a jump through a slot.
	return (into % X86_STUB_SIZE >= X86_SHORT_STUB_SIZE &&
		(section->header.sh_entsize == X86_SHORT_STUB_SIZE ||
		 strcmp(section->name, ".plt.got") == 0 || !pm_elf_section(elf, ".dynamic")) &&
		decode_x86_at(elf, address - into % X86_SHORT_STUB_SIZE, stub)) ||
	       decode_x86_at(elf, address - into % X86_STUB_SIZE, stub);
}

static uint32_t arm64_instruction(const struct pm_elf *elf, uint64_t address)
{
	struct pm_cursor code = pm_elf_code(elf, address);
	code.swap = BYTE_ORDER != LITTLE_ENDIAN;
	return pm_take_u32(&code);
}

// [bti c]; adrp x16, page; ldr x17, [x16, offset]; add x16, x16, offset; [autia1716]; br x17
static bool decode_arm64(const struct pm_elf *elf, uint64_t address, struct stub *stub)
{
	const uint32_t bti_c = 0xd503245f;
	address &= ~(uint64_t)3;
	if (arm64_instruction(elf, address) == bti_c)
		address += 4;
	for (int i = 0; i < ARM64_LONGEST_STUB; i++, address -= 4) {
		uint32_t adrp = arm64_instruction(elf, address);
		uint32_t ldr = arm64_instruction(elf, address + 4);
		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		pages = (pages ^ 1U << 20) - (1U << 20);
		stub->slot = ((address >> 12) + pages) * 4096 + (uint64_t)(ldr >> 10 & 0xfff) * 8;
		stub->jump_address = UINT64_MAX;
		return true;
	}
	return false;
}

static bool decode(const struct pm_elf *elf, uint64_t address, struct stub *stub)
{
	const struct pm_section *section = plt_section(elf, address);
	if (!section)
		return false;
	if (elf->header.e_machine == EM_AARCH64)
		return decode_arm64(elf, address, stub);
	return (elf->header.e_machine == EM_X86_64 || elf->header.e_machine == EM_386) &&
	       decode_x86(elf, section, address, stub);
}

// A lazy stub pushes its number and jumps to a first stub, which pushes one more word.
static int count_x86_pushes(const struct pm_elf *elf, uint64_t start, uint64_t address)
{
	struct pm_cursor code = pm_elf_code(elf, start);
	const uint8_t *first = code.at;
	skip_bytes(&code, "\xf3\x0f\x1e", 1);
	struct pm_cursor peek = code;
	int pushed = skip_bytes(&peek, "\xff\x35", 4) || skip_bytes(&peek, "\xff\xb3", 4);
	while ((uint64_t)(code.at - first) < address - start) {
		skip_bytes(&code, "\xf2", 0);
		if (skip_bytes(&code, "\x68", 4) || skip_bytes(&code, "\x41\x53", 0) ||
		    skip_bytes(&code, "\xff\x35", 4) || skip_bytes(&code, "\xff\xb3", 4))
			pushed++;
		else if (!skip_bytes(&code, "\xff\x25", 4) && !skip_bytes(&code, "\xff\xa3", 4) &&
			 !skip_bytes(&code, "\x41\xbb", 4))
			return -1;
	}
	return pushed;
}

int pm_plt_pushed_words(const struct pm_elf *elf, uint64_t address)
{
	const struct pm_section *section = plt_section(elf, address);
	struct stub stub;
	if (decode(elf, address, &stub) && address <= stub.jump_address)
		return 0;
	if (!section || elf->header.e_machine == EM_AARCH64)
		return -1;
	return count_x86_pushes(elf, address - (address - section->header.sh_addr) % X86_STUB_SIZE,
				address);
}

static bool get_relocation(Elf_Data *data, GElf_Word type, int index, GElf_Rela *relocation)
{
	GElf_Rel bare;
	if (type == SHT_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &bare))
		return false;
	*relocation = (GElf_Rela){ .r_offset = bare.r_offset, .r_info = bare.r_info };
	return true;
}

static bool in_section(const struct pm_section *section, uint64_t address)
{
	return section && address - section->header.sh_addr < section->header.sh_size;
}

static void load_targets(struct pm_plt *plt, const struct pm_section *relocations)
{
	const struct pm_elf *elf = plt->elf;
	const struct pm_section *got = pm_elf_section(elf, ".got");
	const struct pm_section *lazy_got = pm_elf_section(elf, ".got.plt");
	PM_CLEANUP(pm_symtab_deinit) struct pm_symtab symtab;
	pm_symtab_init(&symtab, elf, pm_elf_section_of_type(elf, SHT_DYNSYM));
	PM_CLEANUP(pm_elf_handle_drop) Elf *handle = pm_elf_handle(elf);
	Elf_Data *data = elf_getdata(elf_getscn(handle, pm_section_index(elf, relocations)), NULL);
	GElf_Rela relocation;
	for (int i = 0; get_relocation(data, relocations->header.sh_type, i, &relocation); i++) {
		if (!in_section(got, relocation.r_offset) &&
		    !in_section(lazy_got, relocation.r_offset))
			continue;
		struct pm_plt_target *target = pm_table_get(&plt->targets, relocation.r_offset);
		GElf_Sym symbol;
		if (!target)
			return;
		if (!GELF_R_SYM(relocation.r_info))
			target->resolver = (uint64_t)relocation.r_addend;
		else if (pm_symtab_get(&symtab, GELF_R_SYM(relocation.r_info), &symbol))
			target->name = pm_symtab_name(&symtab, &symbol);
	}
}

struct pm_plt_target *pm_plt_slot(struct pm_plt *plt, uint64_t address)
{
	if (!plt->loaded)
		PM_EACH(section, &plt->elf->sections)
			if (section->header.sh_flags & SHF_ALLOC &&
			    (section->header.sh_type == SHT_RELA ||
			     section->header.sh_type == SHT_REL))
				load_targets(plt, section);
	plt->loaded = true;
	return pm_table_find(&plt->targets, address);
}

struct pm_plt_target *pm_plt_target(struct pm_plt *plt, uint64_t address)
{
	struct stub stub;
	return decode(plt->elf, address, &stub) ? pm_plt_slot(plt, stub.slot) : NULL;
}

void pm_plt_deinit(struct pm_plt *plt)
{
	pm_table_deinit(&plt->targets);
}
