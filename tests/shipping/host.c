/* Loads the in-process host as Godot does, and has its core answer one message.
 * The arguments are the library, the runtime's Python and the message. */

#include <stdio.h>
#include <windows.h>

typedef char *(*Ask)(const char *verb, const char *core, const char *text);

static char *utf8_of(const wchar_t *wide) {
	char *text = calloc(4096, 1);
	WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, 4095, NULL, NULL);
	return text;
}

int wmain(int count, wchar_t **given) {
	DWORD search = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
	HMODULE library = count == 4 ? LoadLibraryExW(given[1], NULL, search) : NULL;
	if (!library || !GetProcAddress(library, "forboc_init")) {
		printf("The library does not load: %lu\n", GetLastError());
		return 1;
	}
	Ask ask = (Ask)(void (*)(void))GetProcAddress(library, "forboc_ask");
	printf("%s", ask("open", "", utf8_of(given[2])));
	for (int run = 0; run < 2; run++) {
		ask("start", "core", "game");
		ask("send", "core", utf8_of(given[3]));
		char *line;
		do {
			printf("%s", line = ask("receive", "core", ""));
		} while (line[0] == '{' && !strstr(line, "\"mode\""));
		ask("kill", "core", "");
		printf("%s", ask("forget", "core", ""));
	}
	return 0;
}
