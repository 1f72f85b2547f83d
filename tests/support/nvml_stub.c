/* A stand-in for libnvidia-ml.so.1, for the real pynvml to load. It reads FOLDER/lib/values, written by nvml.py:
   lines of "KEY VALUE", where a value "!15" is that error code, "!hang" never returns, and no line means unsupported.
   Processes are those of simulated-gpu-job, in FOLDER/jobs. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef unsigned int uint;
typedef unsigned long long big;
typedef struct { uint pid; big memory; uint instance, compute_instance; } process;
typedef struct { uint id, scope; long long time, latency; int type, result; big value; } field;
typedef struct { long gpu; big kind, code; uint instance, compute_instance; } xid;
enum { UNSUPPORTED = 3, TOO_SMALL = 7, TIMEOUT = 10, JOB_MIB = 2048 };

static char values[1 << 17] = "\n";
static char folder[2048];

#define INDEX(gpu) ((int)(gpu) - 1)
#define KEY(...) ({ static char key[96]; snprintf(key, sizeof key, __VA_ARGS__); key; })
#define PATH(...) ({ static char path[4096]; snprintf(path, sizeof path, __VA_ARGS__); path; })
#define TRY(call) do { int error = (call); if (error) return error; } while (0)

static int text(const char *key, char *out, uint size) {
    char wanted[100];
    snprintf(wanted, sizeof wanted, "\n%s ", key);
    const char *value = strstr(values, wanted);
    if (!value) return UNSUPPORTED;
    value += strlen(wanted);
    while (!strncmp(value, "!hang", 5)) pause();
    if (*value == '!') return atoi(value + 1);
    snprintf(out, size, "%.*s", (int)strcspn(value, "\n"), value);
    return 0;
}

static int wide(const char *key, big *out) {
    char value[32];
    TRY(text(key, value, sizeof value));
    *out = strtoull(value, NULL, 10);
    return 0;
}

static int number(const char *key, uint *out) {
    big value;
    TRY(wide(key, &value));
    *out = value;
    return 0;
}

static uint jobs(int index, process *found, uint room, int looking) {
    uint count = 0;
    DIR *listing = opendir(PATH("%s/jobs", folder));
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int file = open(PATH("%s/jobs/%s", folder, entry->d_name), O_RDWR | O_APPEND);
        if (file < 0) continue;
        char line[256] = "";
        if (flock(file, LOCK_SH | LOCK_NB) && read(file, line, sizeof line - 1) > 0) {
            if (looking && write(file, ".", 1) < 0) abort();
            if (strstr(line, KEY(",%d,", index))) {
                if (count < room) found[count] = (process){atoi(line), (big)JOB_MIB << 20, 0, 0};
                count++;
            }
        }
        close(file);
    }
    if (listing) closedir(listing);
    return count;
}

int nvmlInitWithFlags(uint flags) {
    Dl_info self;
    dladdr(values, &self);
    snprintf(folder, sizeof folder, "%.*s/..", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
    FILE *file = fopen(PATH("%s/lib/values", folder), "r");
    if (!file || !fread(values + 1, 1, sizeof values - 2, file)) abort();
    fclose(file);
    return number("init", &flags);
}

int nvmlShutdown(void) { return 0; }
int nvmlSystemGetDriverVersion(char *out, uint size) { return text("driver", out, size); }
int nvmlSystemGetCudaDriverVersion(uint *out) { return number("cuda", out); }
int nvmlDeviceGetCount_v2(uint *out) { return number("count", out); }

int nvmlDeviceGetHandleByIndex_v2(uint index, long *out) {
    *out = index + 1;
    return number(KEY("%d.handle", index), &index);
}

#define TEXT(function, name) \
    int function(long gpu, char *out, uint size) { return text(KEY("%d." name, INDEX(gpu)), out, size); }
#define NUMBER(function, name) int function(long gpu, uint *out) { return number(KEY("%d." name, INDEX(gpu)), out); }
#define MODE(function, name) \
    int function(long gpu, uint *now, uint *next) { *next = 0; return number(KEY("%d." name, INDEX(gpu)), now); }

TEXT(nvmlDeviceGetName, "model")
TEXT(nvmlDeviceGetUUID, "uuid")
TEXT(nvmlDeviceGetSerial, "serial")
NUMBER(nvmlDeviceGetPowerUsage, "power")
NUMBER(nvmlDeviceGetEnforcedPowerLimit, "power_limit")
NUMBER(nvmlDeviceGetPowerManagementDefaultLimit, "default_power_limit")
NUMBER(nvmlDeviceGetCurrPcieLinkWidth, "pcie_width")
NUMBER(nvmlDeviceGetMaxPcieLinkWidth, "max_pcie_width")
NUMBER(nvmlDeviceGetRetiredPagesPendingStatus, "retirement_pending")
MODE(nvmlDeviceGetMigMode, "mig")
MODE(nvmlDeviceGetEccMode, "ecc")

int nvmlDeviceValidateInforom(long gpu) { uint unused; return number(KEY("%d.inforom", INDEX(gpu)), &unused); }
int nvmlDeviceGetTemperature(long gpu, uint sensor, uint *out) { return number(KEY("%d.temperature", INDEX(gpu)), out); }
int nvmlDeviceGetPciInfo_v3(long gpu, char *out) { return text(KEY("%d.pci", INDEX(gpu)), out + 36, 32); }
int nvmlDeviceGetNvLinkState(long gpu, uint link, uint *out) { return number(KEY("%d.link.%d", INDEX(gpu), link), out); }
int nvmlDeviceGetCurrentClocksThrottleReasons(long gpu, big *out) { return wide(KEY("%d.throttle", INDEX(gpu)), out); }
int nvmlDeviceGetSramEccErrorStatus(long gpu, uint *out) { return number(KEY("%d.sram", INDEX(gpu)), out + 24); }

int nvmlDeviceGetRepairStatus(long gpu, uint *out) { return number(KEY("%d.tpc_repair", INDEX(gpu)), out + 2); }
int nvmlDeviceGetUnrepairableMemoryFlag_v1(long gpu, uint *out) { return number(KEY("%d.unrepairable", INDEX(gpu)), out + 1); }

/* Both versions hold the status and then, after the clique, the state. The newer starts with its version. */
static int fabric(long gpu, const char *call, uint *status) {
    TRY(number(KEY("%d.%s.state", INDEX(gpu), call), status + 2));
    number(KEY("%d.%s.status", INDEX(gpu), call), status);
    return 0;
}

int nvmlDeviceGetGpuFabricInfoV(long gpu, uint *out) { return fabric(gpu, "fabric", out + 5); }
int nvmlDeviceGetGpuFabricInfo(long gpu, uint *out) { return fabric(gpu, "fabric_v1", out + 4); }

int nvmlDeviceGetRetiredPages(long gpu, uint cause, uint *count, big *pages) {
    return number(KEY("%d.retired.%d", INDEX(gpu), cause), count);
}

int nvmlEventSetCreate(long *set) { *set = 1; return 0; }
int nvmlDeviceRegisterEvents(long gpu, big kinds, long set) {
    uint unused;
    return kinds == 8 ? number(KEY("%d.events", INDEX(gpu)), &unused) : UNSUPPORTED;
}

/* FOLDER/lib/xid, "GPU CODE", is one event. */
int nvmlEventSetWait_v2(long set, xid *event, uint milliseconds) {
    FILE *file = fopen(PATH("%s/lib/xid", folder), "r");
    if (!file) return TIMEOUT;
    int whole = fscanf(file, "%ld %llu", &event->gpu, &event->code) == 2;
    fclose(file);
    if (!whole) return TIMEOUT;
    event->gpu++;
    event->kind = 8;
    return unlink(PATH("%s/lib/xid", folder));
}

int nvmlDeviceGetTotalEccErrors(long gpu, uint kind, uint counter, big *out) {
    return wide(KEY("%d.%s_%s", INDEX(gpu), counter ? "aggregate" : "volatile", kind ? "uncorrected" : "corrected"), out);
}

int nvmlDeviceGetRemappedRows(long gpu, uint *corrected, uint *uncorrected, uint *pending, uint *failed) {
    TRY(number(KEY("%d.remap_pending", INDEX(gpu)), pending));
    *corrected = 0;
    *uncorrected = *pending;
    return number(KEY("%d.remap_failed", INDEX(gpu)), failed);
}

int nvmlDeviceGetFieldValues(long gpu, int count, field *fields) {
    for (field *one = fields; one < fields + count; one++) {
        one->type = 1;
        one->result = wide(KEY("%d.field.%d.%d", INDEX(gpu), one->id, one->scope), &one->value);
    }
    return 0;
}

int nvmlDeviceGetMemoryInfo(long gpu, big *out) {
    TRY(wide(KEY("%d.memory", INDEX(gpu)), &out[0]));
    out[2] = (480 + (big)JOB_MIB * jobs(INDEX(gpu), NULL, 0, 0)) << 20;
    out[1] = out[0] - out[2];
    return 0;
}

/* Asked once for each GPU in each look, so the first GPU's turn tells the jobs that they were seen. */
int nvmlDeviceGetUtilizationRates(long gpu, uint *out) {
    if (INDEX(gpu) == 0) {
        FILE *file = fopen(PATH("%s/watcher.new", folder), "w");
        fprintf(file, "%d", getpid());
        fclose(file);
        rename(PATH("%s/watcher.new", folder), PATH("%s/watcher", folder));
    }
    out[0] = out[1] = jobs(INDEX(gpu), NULL, 0, INDEX(gpu) == 0) ? 93 : 0;
    return 0;
}

static int processes(long gpu, const char *kind, uint *count, process *out) {
    uint listed, room = *count;
    TRY(number(kind, &listed));
    *count = listed ? jobs(INDEX(gpu), out, room, 0) : 0;
    return *count > room ? TOO_SMALL : 0;
}

#define PROCESSES(function, kind) \
    int function(long gpu, uint *count, process *out) { return processes(gpu, kind, count, out); }

PROCESSES(nvmlDeviceGetComputeRunningProcesses_v3, "compute")
PROCESSES(nvmlDeviceGetComputeRunningProcesses_v2, "compute_v2")
PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v3, "graphics")
