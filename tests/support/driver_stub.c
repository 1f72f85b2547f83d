/* A simulated libcuda and libamdhip64, with the signatures of cuda.h and hip_runtime_api.h. Host memory stands in for
   the GPUs'. STUB_GPUS lists their PCI addresses. STUB_FAULT is "FUNCTION ORDINAL CODE", with the HIP name of the
   function; the code -1 hangs and -2 flips a bit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int current = -1;

static int fault(const char *function, int ordinal) {
    char name[64];
    int which, code;
    const char *text = getenv("STUB_FAULT");
    if (!text || sscanf(text, "%63s %d %d", name, &which, &code) != 3 || strcmp(name, function) || which != ordinal)
        return 0;
    while (code == -1) pause();
    return code;
}

int hipInit(unsigned flags) { return flags ? 1 : fault("hipInit", 0); }
int hipGetDeviceCount(int *count) { *count = (strlen(getenv("STUB_GPUS")) + 1) / 13; return 0; }
int hipDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int hipDeviceGetPCIBusId(char *text, int length, int device) {
    snprintf(text, length, "%.12s", getenv("STUB_GPUS") + 13 * device);
    return 0;
}
int hipSetDevice(int device) { current = device; return fault("hipSetDevice", device); }
int hipMalloc(void **memory, size_t size) {
    *memory = malloc(size);
    return current < 0 ? 201 : fault("hipMalloc", current);
}
int hipMemcpyHtoD(void *to, void *from, size_t size) { memcpy(to, from, size); return 0; }
int hipMemsetD32(int *to, int value, size_t count) {
    while (count--) *to++ = value;
    return 0;
}
int hipMemcpyDtoH(char *to, void *from, size_t size) {
    int code = fault("hipMemcpyDtoH", current);
    memcpy(to, from, size);
    if (code == -2) to[size - 1] ^= 1;
    return code > 0 ? code : 0;
}
const char *hipGetErrorName(int code) {
    return code == 2 ? "hipErrorOutOfMemory" : code == 214 ? "hipErrorECCNotCorrectable" : "hipErrorUnknown";
}

int cuInit(unsigned flags) { return hipInit(flags); }
int cuDeviceGetCount(int *count) { return hipGetDeviceCount(count); }
int cuDeviceGet(int *device, int ordinal) { return hipDeviceGet(device, ordinal); }
int cuDeviceGetPCIBusId(char *text, int length, int device) { return hipDeviceGetPCIBusId(text, length, device); }
int cuDevicePrimaryCtxRetain(long *context, int device) { *context = (1L << 40) + device; return 0; }
int cuCtxSetCurrent(long context) { return context >> 40 ? hipSetDevice((int)context) : 201; }
int cuMemAlloc_v2(void **memory, size_t size) { return hipMalloc(memory, size); }
int cuMemcpyHtoD_v2(void *to, void *from, size_t size) { return hipMemcpyHtoD(to, from, size); }
int cuMemsetD32_v2(int *to, unsigned value, size_t count) { return hipMemsetD32(to, value, count); }
int cuMemcpyDtoH_v2(char *to, void *from, size_t size) { return hipMemcpyDtoH(to, from, size); }
int cuGetErrorName(int code, const char **name) {
    *name = code == 2     ? "CUDA_ERROR_OUT_OF_MEMORY"
            : code == 46  ? "CUDA_ERROR_DEVICE_UNAVAILABLE"
            : code == 214 ? "CUDA_ERROR_ECC_UNCORRECTABLE"
            : code == 802 ? "CUDA_ERROR_SYSTEM_NOT_READY"
                          : "CUDA_ERROR_UNKNOWN";
    return 0;
}
