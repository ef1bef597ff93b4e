// Files of web/, built into the library. CMakeLists.txt lists the sources that may use this.
#ifndef PM_EXPORT_ASSETS_H
#define PM_EXPORT_ASSETS_H

// Defines the string name with the text of web/file.
#define PM_ASSET(name, file)                                                         \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" PM_WEB "/" file "\"\n" \
		".byte 0\n.popsection");                                             \
	__attribute__((visibility("hidden"))) extern const char(name)[]

#endif
