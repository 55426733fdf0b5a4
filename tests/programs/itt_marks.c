/* ITT's marks as its manual allows them: events and frames without an end, and a frame that another
   thread ends. It also abandons more tasks than a thread can have open. */
#include <ittnotify.h>
#include <pthread.h>

static void* end_frame(void* domain) {
  __itt_frame_end_v3((__itt_domain*)domain, NULL);
  return NULL;
}

int main(void) {
  __itt_domain* domain = __itt_domain_create("loop");
  __itt_event tick = __itt_event_create("tick", 4);
  for (int i = 1; i <= 600; ++i) {
    __itt_frame_begin_v3(domain, NULL);
    __itt_event_start(tick);
    __itt_task_begin_overlapped(domain, __itt_id_make(domain, i), __itt_null,
                                __itt_string_handle_create("abandoned"));
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("work"));
    __itt_task_end(domain);
  }
  pthread_t thread;
  pthread_create(&thread, NULL, end_frame, domain);
  return pthread_join(thread, NULL);
}
