// The functions of Wine's stand-in libraries that must do more than return 0.

#include <windows.h>

enum { U_FILE_ACCESS_ERROR = 4 };
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);

__declspec(dllexport) void *ucnv_open(const char *name, int *error) {
    *error = U_FILE_ACCESS_ERROR;
    return 0;
}

__declspec(dllexport) BOOL ProcessPrng(PBYTE bytes, SIZE_T count) { return SystemFunction036(bytes, count); }
