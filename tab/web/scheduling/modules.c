#include "tab/web/scheduling/private.h"

const struct js_module scheduling_module = {
    .interfaces =
        (const struct js_interface *const[]){ &performance_interface, &scheduler_interface, &task_controller_interface,
                                              &task_signal_interface, &task_priority_change_event_interface, NULL },
    .partials =
        (const struct js_partial[]){
            { NULL, timer_members }, { NULL, performance_global_members }, { NULL, scheduler_global_members }, { 0 } },
    .state_size = sizeof(struct timers),
    .init = timers_init,
    .fini = timers_fini,
    .realm_created = time_install,
};

const struct js_module scheduling_window_module = {
    .interfaces = (const struct js_interface *const[]){ &idle_deadline_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, callback_members }, { 0 } },
    .state_size = sizeof(struct callbacks),
    .init = callbacks_init,
    .fini = callbacks_fini,
};

const struct js_module scheduling_clock_module = {
    .interfaces = (const struct js_interface *const[]){ &performance_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, performance_global_members }, { 0 } },
    .realm_created = time_install,
};
