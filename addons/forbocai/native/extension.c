/* Gives GDScript one static method: ForbocPython.ask(verb, core, text) -> String. */

#include <stdlib.h>

#include "gdextension_interface.h"
#include "interpreter.h"

#define ARGUMENTS 3
#define GODOT(type, name) ((GDExtensionInterface##type)(void (*)(void))find(name))

/* A String and a StringName are each one pointer. */
typedef void *Text;

static GDExtensionInterfaceGetProcAddress find;
static GDExtensionClassLibraryPtr library;

static void release(GDExtensionVariantType type, Text *text) {
	GODOT(VariantGetPtrDestructor, "variant_get_ptr_destructor")(type)(text);
}

static Text name_of(const char *letters) {
	Text name;
	GODOT(StringNameNewWithUtf8Chars, "string_name_new_with_utf8_chars")(&name, letters);
	return name;
}

static Text string_of(const char *letters) {
	Text string;
	GODOT(StringNewWithUtf8Chars, "string_new_with_utf8_chars")(&string, letters ? letters : "");
	return string;
}

static char *utf8_of(GDExtensionConstVariantPtr value) {
	GDExtensionInterfaceStringToUtf8Chars encode = GODOT(StringToUtf8Chars, "string_to_utf8_chars");
	Text string = string_of("");
	GODOT(VariantStringify, "variant_stringify")(value, &string);
	GDExtensionInt size = encode(&string, NULL, 0);
	char *letters = calloc(size + 1, 1);
	if (letters) {
		encode(&string, letters, size);
	}
	release(GDEXTENSION_VARIANT_TYPE_STRING, &string);
	return letters;
}

static void ask(void *data, GDExtensionClassInstancePtr instance,
		const GDExtensionConstVariantPtr *given, GDExtensionInt count, GDExtensionVariantPtr result,
		GDExtensionCallError *error) {
	(void)data, (void)instance;
	if (count != ARGUMENTS) {
		error->error = count < ARGUMENTS ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
										 : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
		error->expected = ARGUMENTS;
		return;
	}
	char *verb = utf8_of(given[0]), *core = utf8_of(given[1]), *text = utf8_of(given[2]);
	char *said = verb && core && text ? forboc_ask(verb, core, text) : NULL;
	Text answer = string_of(said);
	GODOT(GetVariantFromTypeConstructor, "get_variant_from_type_constructor")
	(GDEXTENSION_VARIANT_TYPE_STRING)(result, &answer);
	release(GDEXTENSION_VARIANT_TYPE_STRING, &answer);
	free(verb), free(core), free(text), free(said);
}

static void initialize(void *data, GDExtensionInitializationLevel level) {
	(void)data;
	if (level != GDEXTENSION_INITIALIZATION_SCENE) {
		return;
	}
	Text names[] = { name_of("ForbocPython"), name_of("Object"), name_of("ask"), name_of("") };
	Text no_hint = string_of("");
	GDExtensionClassCreationInfo5 kind = { .is_abstract = 1, .is_exposed = 1 };
	GODOT(ClassdbRegisterExtensionClass5, "classdb_register_extension_class5")
	(library, &names[0], &names[1], &kind);
	GDExtensionPropertyInfo answer = {
		.type = GDEXTENSION_VARIANT_TYPE_STRING,
		.name = &names[3],
		.class_name = &names[3],
		.hint_string = &no_hint,
	};
	/* Godot calls a method with variable arguments through Variants alone. */
	GDExtensionClassMethodInfo method = {
		.name = &names[2],
		.call_func = ask,
		.method_flags = GDEXTENSION_METHOD_FLAG_STATIC | GDEXTENSION_METHOD_FLAG_VARARG,
		.has_return_value = 1,
		.return_value_info = &answer,
	};
	GODOT(ClassdbRegisterExtensionClassMethod, "classdb_register_extension_class_method")
	(library, &names[0], &method);
	release(GDEXTENSION_VARIANT_TYPE_STRING, &no_hint);
	for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
		release(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &names[index]);
	}
}

static void deinitialize(void *data, GDExtensionInitializationLevel level) {
	(void)data;
	if (level == GDEXTENSION_INITIALIZATION_SCENE) {
		Text name = name_of("ForbocPython");
		GODOT(ClassdbUnregisterExtensionClass, "classdb_unregister_extension_class")(library, &name);
		release(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &name);
	}
}

FORBOC_EXPORT GDExtensionBool forboc_init(GDExtensionInterfaceGetProcAddress finder,
		GDExtensionClassLibraryPtr loaded, GDExtensionInitialization *steps) {
	find = finder;
	library = loaded;
	steps->minimum_initialization_level = GDEXTENSION_INITIALIZATION_SCENE;
	steps->initialize = initialize;
	steps->deinitialize = deinitialize;
	return 1;
}
