SECTIONS { .text.startup : { *(.text.startup .text.startup.*) } } INSERT BEFORE .text;
