// Starts the Python in the folder "runtime" beside it, inside this process, so that the window belongs to this program.

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#ifdef WINDOWED
#define START L"from aimscope_app.window.launch import main; main()"
#else
#define START L"from aimscope_app.cli.main import main; main()"
#endif

enum { LONGEST_PATH = 32768 };

static int refuse(const wchar_t *message) {
#ifdef WINDOWED
    MessageBoxW(NULL, message, L"Aimscope cannot start", MB_ICONERROR | MB_SETFOREGROUND);
#else
    fwprintf(stderr, L"%ls\n", message);
#endif
    return 2;
}

int wmain(int count, wchar_t **arguments) {
    static wchar_t path[LONGEST_PATH + 32];
    GetModuleFileNameW(NULL, path, LONGEST_PATH);
    wcscpy(wcsrchr(path, L'\\'), L"\\runtime");
    SetDllDirectoryW(path);
    wcscat(path, L"\\python312.dll");
    if (GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES)
        return refuse(L"The folder \"runtime\" is not beside this program. Right-click the zip, choose Extract All, "
                      L"and start Aimscope from the folder that this makes.");
    HMODULE python = LoadLibraryW(path);
    int (*run)(int, wchar_t **) = python ? (void *)GetProcAddress(python, "Py_Main") : NULL;
    if (!run)
        return refuse(L"Aimscope needs 64-bit Windows 10 or later. If this is that, extract the zip again.");

    wchar_t **all = calloc(count + 4, sizeof *all);
    all[0] = arguments[0], all[1] = L"-I", all[2] = L"-c", all[3] = START;
    for (int i = 1; i < count; i++) all[i + 3] = arguments[i];
    int status = run(count + 3, all);
#ifdef WINDOWED
    // Once Aimscope's own code runs, it tells of any fault itself and ends with 0 or 2.
    if (status == 1)
        refuse(L"Some of Aimscope's files are missing or damaged, perhaps taken by a virus scanner. "
               L"Extract the zip again.");
#endif
    return status;
}
