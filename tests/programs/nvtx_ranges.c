/* A program that knows only NVTX. Its argument picks how it ends: crash, fork, wait or exit N. */
#define _GNU_SOURCE
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Several sampling periods long on any CPU: a process that ends within one gets no sample. */
__attribute__((noinline)) void crunch(void) {
  for (volatile int i = 0; i < 15000000; ++i) {
  }
}

static void* helper(void* range) {
  nvtxNameOsThreadA((uint32_t)gettid(), "helper");
  nvtxRangePushW(L"wide é€");
  nvtxRangePop();
  nvtxRangeEnd(*(nvtxRangeId_t*)range);
  return NULL;
}

int main(int argc, char** argv) {
  const char* how = argc > 1 ? argv[1] : "";
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t registered = {.version = NVTX_VERSION,
                                      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                      .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
  registered.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  for (int step = 0; step < 10; ++step) {
    char name[32];
    snprintf(name, sizeof name, "iteration %d", step);
    nvtxRangePushA(name);
    nvtxRangePushA("compute");
    crunch();
    if (step == 7 && strcmp(how, "crash") == 0) raise(SIGKILL);
    if (nvtxRangePop() > 1) return 99;
    nvtxDomainRangePushEx(domain, &registered);
    nvtxDomainRangePop(domain);
    nvtxRangeId_t across = nvtxRangeStartA("across threads");
    pthread_t thread;
    pthread_create(&thread, NULL, helper, &across);
    pthread_join(thread, NULL);
    if (strcmp(how, "fork") == 0 && fork() == 0) {
      nvtxRangePushA("in a child");
      crunch();
      nvtxRangePop();
      _exit(0);
    }
    wait(NULL);
    nvtxRangePop();
  }
  puts("done");
  fflush(stdout);
  if (strcmp(how, "wait") == 0) pause();
  return argc > 2 ? atoi(argv[2]) : 0;
}
