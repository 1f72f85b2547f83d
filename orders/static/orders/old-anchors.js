// E-mails, history and bookmarks point at parts of the order's page that now have tabs of their own.
(() => {
  const tabs = {
    acceptance: /^#(environment-.+|version-.+|owners)$/,
    access: /^#(ssh-keys|key-.+|authorized-keys|logins)$/,
    payment: /^#(how-to-pay|pay-.+|payments|invoice-.+|refund-.+|extensions|extension-.+|terms)$/,
    hardware: /^#(order-report|health)$/,
    questions: /^#(questions|question-.+)$/,
    history: /^#(history|entry-.+)$/,
  };
  const follow = () => {
    const tab = Object.keys(tabs).find((name) => tabs[name].test(location.hash));
    if (tab) location.replace(`${tab}/${location.hash}`);
  };
  addEventListener("hashchange", follow);
  follow();
})();
