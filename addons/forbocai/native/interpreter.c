/* Python inside the game. It is started once and never finalised, as NumPy cannot load twice. */

#include <Python.h>

#include "interpreter.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

/* Keeps Python loaded for good, and where its extension modules can find its symbols. */
static void pin_python(void) {
#ifdef _WIN32
	HMODULE module;
	GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, L"forboc.dll", &module);
#else
	Dl_info python;
	if (dladdr((void *)Py_IsInitialized, &python)) {
		dlopen(python.dli_fname, RTLD_NOW | RTLD_GLOBAL | RTLD_NODELETE);
	}
#endif
}

/* The ._pth file beside the program tells Python where everything is. */
static PyStatus start_python(const char *program) {
	PyPreConfig encoding;
	PyPreConfig_InitIsolatedConfig(&encoding);
	encoding.utf8_mode = 1;
	PyStatus status = Py_PreInitialize(&encoding);
	if (PyStatus_Exception(status)) {
		return status;
	}
	PyConfig config;
	PyConfig_InitIsolatedConfig(&config);
	PyConfig_SetBytesString(&config, &config.executable, program);
	status = Py_InitializeFromConfig(&config);
	PyConfig_Clear(&config);
	return status;
}

static char *call(const char *verb, const char *core, const char *text) {
	PyGILState_STATE lock = PyGILState_Ensure();
	PyObject *module = PyImport_ImportModule("forbocai_py.host.embedded");
	PyObject *answer = module ? PyObject_CallMethod(module, "ask", "sss", verb, core, text) : NULL;
	if (!answer) {
		PyObject *error = PyErr_GetRaisedException();
		answer = PyObject_Repr(error);
		Py_XDECREF(error);
	}
	const char *said = answer ? PyUnicode_AsUTF8(answer) : NULL;
	char *copy = strdup(said ? said : "Python gave no answer");
	PyErr_Clear();
	Py_XDECREF(answer);
	Py_XDECREF(module);
	PyGILState_Release(lock);
	return copy;
}

char *forboc_ask(const char *verb, const char *core, const char *text) {
	static const char *failure;
	static int started;
	if (!started && !failure && strcmp(verb, "open") == 0) {
		pin_python();
		if (Py_IsInitialized()) {
			failure = "Something else in this process has already started Python";
		} else {
			PyStatus status = start_python(text);
			if (PyStatus_Exception(status)) {
				failure = status.err_msg ? status.err_msg : "Python did not start";
			} else {
				PyEval_SaveThread();
				started = 1;
			}
		}
	}
	return started ? call(verb, core, text) : strdup(failure ? failure : "Python is not open");
}
