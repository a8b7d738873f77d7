#ifndef FORBOC_INTERPRETER_H
#define FORBOC_INTERPRETER_H

#ifdef _WIN32
#define FORBOC_EXPORT __declspec(dllexport)
#else
#define FORBOC_EXPORT __attribute__((visibility("default")))
#endif

/* Calls forbocai_py.host.embedded.ask from any thread, and returns its answer, which the caller
 * frees. All text is UTF-8.
 *
 * The verb "open" comes first, from one thread at a time. Its text is the path of the runtime's
 * Python program, and its answer is empty or says what went wrong. */
FORBOC_EXPORT char *forboc_ask(const char *verb, const char *core, const char *text);

#endif
