/* What the peers ask in place of nvidia-smi: like it, a C program on NVML, here the stub that the probe reads too. */
#include <stdio.h>
#include <string.h>

int nvmlInitWithFlags(unsigned), nvmlDeviceGetCount_v2(unsigned *), nvmlSystemGetDriverVersion(char *, unsigned);
int nvmlDeviceGetHandleByIndex_v2(unsigned, long *), nvmlDeviceGetMemoryInfo(long, unsigned long long *);
int nvmlDeviceGetName(long, char *, unsigned), nvmlDeviceGetUUID(long, char *, unsigned);
int nvmlDeviceGetNvLinkState(long, unsigned, unsigned *);

int main(int argc, char **argv) {
    unsigned count, active;
    unsigned long long memory[3];
    char driver[96], name[96], uuid[96];
    long gpu;
    if (argc != 2 || nvmlInitWithFlags(0) || nvmlDeviceGetCount_v2(&count)) return 1;
    for (unsigned index = 0; index < count; index++) {
        if (nvmlDeviceGetHandleByIndex_v2(index, &gpu)) return 1;
        if (!strcmp(argv[1], "links")) {
            for (unsigned link = 0; !nvmlDeviceGetNvLinkState(gpu, link, &active); link++)
                printf("GPU %u link %u: %s\n", index, link, active ? "active" : "down");
            continue;
        }
        if (nvmlSystemGetDriverVersion(driver, sizeof driver) || nvmlDeviceGetName(gpu, name, sizeof name) ||
            nvmlDeviceGetUUID(gpu, uuid, sizeof uuid) || nvmlDeviceGetMemoryInfo(gpu, memory))
            return 1;
        printf("%u, %s, %s, %llu MiB, %s\n", index, name, uuid, memory[0] >> 20, driver);
    }
    return 0;
}
