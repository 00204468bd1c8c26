showHeading();
showVerdict();
showLoads();
showTraffic();
const icicle = new Icicle();
showFamilies(icicle);
